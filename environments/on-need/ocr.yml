about: RapidOCR, for reading scans
pypi:
  # It holds its models, which read Chinese, Japanese and the languages in Latin script.
  - rapidocr==3.10.0
  - onnxruntime==1.32.0
  - opencv-python-headless==5.1.0.95
