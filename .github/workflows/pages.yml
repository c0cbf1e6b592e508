name: Pages
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency: pages
jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install uv
      - run: uv run --locked --group site sphinx-build -W -c docs -d build/doctrees -D solutions=${{ vars.ECM_SOLUTIONS || 1 }} . build/site
        env:
          ECM_REPOSITORY: ${{ vars.ECM_REPOSITORY }}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/site
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
