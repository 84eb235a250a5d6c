state=/conformance/$0
echo >> "$state.attempts"
attempt=$(wc -l < "$state.attempts")
if [ "$CONFORMANCE_ON_TERM" = ignore ]; then trap '' TERM; else trap 'exit "$CONFORMANCE_ON_TERM"' TERM; fi
[ -z "$CONFORMANCE_PRINT" ] || printf '%s\n' "$CONFORMANCE_PRINT"
set -- $CONFORMANCE_SCRIPT
while [ "$attempt" -gt 1 ] && [ $# -gt 1 ]; do shift; attempt=$((attempt - 1)); done
[ "$1" = wait ] || exit "$1"
until [ -s "$state.exit" ]; do sleep 0.2; done
read -r code < "$state.exit"
rm "$state.exit"
while [ "$code" = oom ]; do hog=x$hog$hog; done
exit "$code"
