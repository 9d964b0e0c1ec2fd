streamtidy:
  # An image that has your build's tools, its CUDA toolkit and Python.
  image: $BUILD_IMAGE
  script:
    - python3 -m venv /tmp/streamtidy
    - /tmp/streamtidy/bin/pip install "$STREAMTIDY_WHEEL"
    - cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    - >
      /tmp/streamtidy/bin/streamtidy -p build --cache-dir=.streamtidy-cache
      --warnings-as-errors='stream-*' --format=gitlab > code-quality.json
  cache:
    key: streamtidy
    when: always
    paths:
      - .streamtidy-cache/llvmcache-*
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
