name: pact-lesson
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - jupyterlab
  - nest-asyncio2>=1.7.3
  - matplotlib-base
  - ipywidgets
  - nbval
  - pip
  - pip:
      - -e .[test]
