name: Checks
"on":
  push:
  pull_request:
jobs:
  lint:
    timeout: 5
  test:
    timeout: 20
