# Copy to .github/workflows/. It marks the faulty lines of a pull request, and fails unless all reports ship.
name: Fact check
on:
  pull_request:
    paths: ["reports/**", "sales/**"]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # Set the repository variable to a git URL of secondsource, with a tag or a commit.
      - run: pip install "$PACKAGE"
        env:
          PACKAGE: ${{ vars.SECONDSOURCE_PACKAGE }}
      - run: secondsource check reports/*.md --db sales --format github
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

      # For code scanning alerts, grant `security-events: write`, and end with these two steps instead:
      # - run: secondsource check reports/*.md --db sales --format sarif > facts.sarif
      #   env:
      #     ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      # - uses: github/codeql-action/upload-sarif@v4
      #   if: ${{ !cancelled() }}
      #   with:
      #     sarif_file: facts.sarif
