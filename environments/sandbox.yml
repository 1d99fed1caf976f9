# What the agent finds in its sandbox, on either back end.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13.16
  - pip=26.2.1
  - uv=0.12.21
  - pandas=3.0.6
  - matplotlib-base=3.11.2
  - pillow=12.3.0
  - openpyxl=3.1.5
  - xlrd=2.0.2
  - python-docx=1.2.0
  - python-pptx=1.0.2
  - reportlab=5.0.1
  - markdown-it-py=4.2.0
  - pdfplumber=0.11.10
  - pypdfium2=5.13.0
  - chardet=7.4.3
  - pillow-heif=1.3.0
  - olefile=0.47
  - markdownify=1.2.2
  - defusedxml=0.7.1
  - nodejs=24.16.0
  - git=2.56.0
  - curl=8.23.0
  - jq=1.8.2
  - ripgrep=15.2.0
  - unzip=6.0
  - zip=3.0
  - micromamba=2.9.0
  - patchelf=0.19.2
  # Later ones record trust in a form that the NSS of an older system's Chromium cannot read.
  - nss=3.113
  - procps-ng=4.0
  - font-ttf-noto-cjk=2.004
  - harfbuzz=14.6.0
