# A finding blocks the commit. A file that does not parse is named, which is why they are verbose.

- id: streamtidy
  name: streamtidy
  description: Finds stream-ordering bugs in CUDA host code. Installs itself.
  language: python
  entry: streamtidy --warnings-as-errors=stream-* --allow-incomplete --quiet --link-cached
  files: \.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx)$
  require_serial: true
  verbose: true

- id: streamtidy-system
  name: streamtidy
  description: Finds stream-ordering bugs in CUDA host code, with the streamtidy on PATH.
  language: system
  entry: streamtidy --warnings-as-errors=stream-* --allow-incomplete --quiet --link-cached
  files: \.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx)$
  require_serial: true
  verbose: true

- id: streamtidy-python
  name: streamtidy (Python)
  description: Finds stream-ordering bugs in Python. Installs itself.
  language: python
  entry: streamtidy --warnings-as-errors=stream-* --allow-incomplete --quiet
  files: \.pyx?$
  require_serial: true
  verbose: true

- id: streamtidy-python-system
  name: streamtidy (Python)
  description: Finds stream-ordering bugs in Python, with the streamtidy on PATH.
  language: system
  entry: streamtidy --warnings-as-errors=stream-* --allow-incomplete --quiet
  files: \.pyx?$
  require_serial: true
  verbose: true
