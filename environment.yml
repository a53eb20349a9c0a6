# In this folder: conda env create, then conda activate monte-carlo-course, then course start.
# The packages and their versions come from pyproject.toml.
name: monte-carlo-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - pip:
      - -e .[slides]
