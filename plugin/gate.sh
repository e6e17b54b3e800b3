#!/bin/sh
# Runs `secondsource hook`, and answers for it if it is missing or dies: Claude Code would let the turn end.

[ -n "$SECONDSOURCE_GATE" ] || exit 0

event=$(cat)
answer=$(printf '%s' "$event" | secondsource hook)
status=$?
if [ "$status" -eq 0 ]; then
    printf '%s' "$answer"
    exit 0
fi

problem="secondsource: gated files are NOT known to have shipped, since 'secondsource hook' ended with status $status. It must be installed, up to date and on the PATH: run 'pipx install --force .' in its clone."
# Claude cannot mend this, so it is told once, and then the user is.
if printf '%s' "$event" | grep -Eq '"stop_hook_active"[[:space:]]*:[[:space:]]*true'; then
    printf '{"systemMessage": "%s"}' "$problem"
else
    printf '{"decision": "block", "reason": "%s Tell the user."}' "$problem"
fi
