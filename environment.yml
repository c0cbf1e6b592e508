name: ecm-lite
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - beautifulsoup4>=4.12
  - crepes>=0.9
  - hypothesis>=6.100
  - ipywidgets>=8.1
  - joblib>=1.4
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - narwhals>=2.0
  - nbval>=0.11
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2
  - pytest>=8.2
  - pytest-xdist>=3.6
  - scikit-learn>=1.9
  - scipy>=1.13
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip:
      - -e .
