name: Deploy
on:
  push:
    branches: [main, "release/*"]
jobs:
  ship:
    timeout: 15
