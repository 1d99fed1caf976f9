about: LibreOffice, poppler and pandoc
debian:
  - libreoffice-writer
  - libreoffice-calc
  - libreoffice-impress
  - libreoffice-math
  - python3-uno
  # As wide, letter for letter, as Arial, Times New Roman, Courier New, Calibri and Cambria.
  - fonts-liberation
  - fonts-crosextra-carlito
  - fonts-crosextra-caladea
  # Or a tick or a cross that is an emoji leaves a blank.
  - fonts-symbola
conda: [poppler=26.09.0, pandoc=3.12.1, resvg=0.47.0]
# Draws Mermaid diagrams with no browser.
pypi: [mmdr==0.4.0]
finish: rm -rf conda/include conda/share/gir-1.0 conda/share/doc conda/share/man debian/usr/lib/libreoffice/share/gallery
programs:
  - debian/usr/bin/soffice
  - debian/usr/bin/libreoffice
  - python/bin/mmdr
  - conda/bin/resvg
  - conda/bin/pandoc
  - conda/bin/pdfattach
  - conda/bin/pdfdetach
  - conda/bin/pdffonts
  - conda/bin/pdfimages
  - conda/bin/pdfinfo
  - conda/bin/pdfseparate
  - conda/bin/pdftocairo
  - conda/bin/pdftohtml
  - conda/bin/pdftoppm
  - conda/bin/pdftops
  - conda/bin/pdftotext
  - conda/bin/pdfunite
environment:
  FONTCONFIG_FILE: /perdure/agent/office/fonts.conf
  SAL_USE_VCLPLUGIN: svp
