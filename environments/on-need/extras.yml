about: more libraries for Python and Node
pypi:
  - duckdb==1.5.5
  - markitdown==0.1.10
  # For markitdown's Word files. Its other formats need only what the sandbox has.
  - mammoth==1.13.1
  - pdf2image==1.17.1
  - pyarrow==27.0.0
  - pypdf==7.4.2
  - pyyaml==6.0.5
  - requests==2.34.2
  - scikit-learn==1.10.0
  - scipy==1.18.1
  - seaborn==0.13.2
  - statsmodels==0.15.0
  - tabulate==0.10.0
modules:
  [
    duckdb,
    markitdown,
    mammoth,
    pdf2image,
    pyarrow,
    pypdf,
    yaml,
    requests,
    sklearn,
    scipy,
    seaborn,
    statsmodels,
    tabulate,
  ]
npm:
  - docx@9.16.2
  - pdf-lib@1.17.1
  - pptxgenjs@4.0.1
  - react@19.3.1
  - react-dom@19.3.1
  - react-icons@5.7.0
  - sharp@0.35.6
programs: [python/bin/markitdown]
