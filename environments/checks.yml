# For `npm run check`. The Python is the sandbox's.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13.16
  - ruff=0.16.9
  - mypy=1.20.0
