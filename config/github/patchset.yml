# Copy this to .github/workflows/ in a repository of PatchSets. On each pull request it marks faults on their
# lines, and keeps one comment up to date with what the pull request changes in the clusters.
name: patchset
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
    # This is the pull request merged into its base, so the first parent is what it is compared with.
    - uses: actions/checkout@v5
      with: {fetch-depth: 2, persist-credentials: false}
    - uses: actions/setup-go@v6
      with: {go-version: "1.26", cache: false}
    - run: go install github.com/patchset-dev/patchset/cmd/patchset@latest # pin the controller's version
    - run: patchset check --since HEAD~1 --format github
    - name: Write the comment
      if: ${{ !cancelled() }}
      run: patchset check --since HEAD~1 --format markdown | tee "$RUNNER_TEMP/comment.md" >> "$GITHUB_STEP_SUMMARY"
    # A fork's token may not comment. Its reviewers read the job's summary.
    - name: Post it
      if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.number }}
      # The marker tells this workflow's comment from those that other workflows post under the same account.
      run: |
        marker='<!-- patchset check -->'
        { echo "$marker"; cat "$RUNNER_TEMP/comment.md"; } > "$RUNNER_TEMP/body.md"
        issues="repos/$GITHUB_REPOSITORY/issues"
        own=$(gh api --paginate "$issues/$NUMBER/comments" \
          --jq ".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$marker\"))) | .id")
        if [ -n "$own" ]; then
          gh api --silent --method PATCH "$issues/comments/${own%%[!0-9]*}" --field "body=@$RUNNER_TEMP/body.md"
        else
          gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/body.md"
        fi
