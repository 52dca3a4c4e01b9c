# All that Orrery needs to build, run and report, for those without root. See docs/install.md.
name: orrery
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc
  - cmake >=3.20
  - make
  - mpich
  - hdf5 >=2
  - isa-l
  - jansson
  - libiconv
  - sleef >=3.5,<4
  - xxhash
  - yaml
  - python >=3.10
  - h5py
  - matplotlib-base
  - pandas
  - scipy
