about: PyAV, for opening audio and video
pypi: [av==19.1.0]
modules: [av]
