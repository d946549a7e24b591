#!/usr/bin/env bash
# Lint and type-check the dashboard's files that start with "// @ts-check". With --write, format them first. Needs npm.
set -euo pipefail
cd "$(dirname "$0")/../.."

tools=(typescript@7.1.2 @biomejs/biome@2.6.12)
prefix=.cache/javascript
if [[ $(cat $prefix/installed 2>/dev/null) != "${tools[*]}" ]]; then
    npm install --prefix $prefix --loglevel error --no-save --no-package-lock --no-audit --no-fund --ignore-scripts "${tools[@]}"
    echo "${tools[*]}" >$prefix/installed
fi
PATH=$PWD/$prefix/node_modules/.bin:$PATH

status=0
grep -rlx --include='*.js' '// @ts-check' layers/core/pagewatch/dashboard |
    xargs biome check --config-path tests/javascript --error-on-warnings "$@" || status=1
tsc --project tests/javascript || status=1
exit $status
