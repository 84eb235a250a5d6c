set -u
cd "$(dirname "$0")" || exit 2
ns=repro-$(date +%s)-$$ job='' refusal='' update_refusal='' began=0 watchers=''
tmp=$(mktemp -d) && : > "$tmp/pods" && : > "$tmp/states" || exit 2

k() { kubectl --namespace "$ns" "$@"; }
# A question that got no answer must not pass for a "no".
ask() { k get "$@" || : > "$tmp/unanswered"; }
cannot() { echo "COULD NOT TELL: $1" >&2; exit 2; }
bug() {
  k get "$kind,pods" --ignore-not-found
  echo "REPRODUCED: this did not hold: $step"
  exit 1
}
clean_up() {
  # shellcheck disable=SC2086
  [ -z "$watchers" ] || kill $watchers 2> /dev/null
  rm -rf "$tmp"
  [ -z "${KEEP:-}" ] || { echo "Kept the namespace $ns"; return; }
  [ -z "$job" ] || k delete --filename job.yaml --ignore-not-found --wait=false > /dev/null 2>&1
  kubectl delete namespace "$ns" --ignore-not-found --wait=false > /dev/null
}
begin() {
  trap clean_up EXIT
  trap 'exit 2' INT TERM HUP
  kubectl create namespace "$ns" > /dev/null || cannot "no namespace could be made"
  wait_for 30 k get serviceaccount default > /dev/null 2>&1
  kubectl --namespace "$ns" get pods --watch --output "go-template=$pod_line" >> "$tmp/pods" & watchers=$!
  kubectl --namespace "$ns" get "$kind" --watch --output "jsonpath=$state_line" >> "$tmp/states" & watchers="$watchers $!"
}
say() { step=$1; printf '%s\n' "- $1"; }
wait_for() {
  deadline=$(($(date +%s) + $1)); shift
  until "$@"; do [ "$(date +%s)" -lt "$deadline" ] || return 1; sleep 1; done
}

# Questions. A pod's line is: name, uid, phase, index, restarts, role, main container.
field() { [ -z "$job" ] || ask "$job" --ignore-not-found --output "jsonpath=$1"; }
has() { [ -n "$(field "$1")" ]; }
exists() { has '{.metadata.uid}'; }
any_word() { text=$1; shift; for word; do case $text in *" $word "*) return 0 ;; esac; done; return 1; }
job_is() { any_word "$(field "$state_line")" "$@"; }
was() { any_word "$(cat "$tmp/states")" "$@"; }
refused() { [ -n "$refusal" ]; }
count() { wc -l | tr -d ' '; }
between() { [ "${1:-0}" -ge "$2" ] && { [ -z "$3" ] || [ "${1:-0}" -le "$3" ]; }; }
of_replica() {
  awk -v role="$1" -v wanted="$2" '{ split($4, parts, ","); n = parts[2]; sub(/.*-/, "", n) }
    (role == "" || $6 == role) && (wanted == "" || n + 0 == wanted + 0)'
}
pods() { ask pods --output "go-template={{range .items}}$pod_line{{end}}" | of_replica "$1" "$2"; }
every_pod() { pods "$1" "$2"; of_replica "$1" "$2" < "$tmp/pods"; }
created() { every_pod "$1" "$2" | awk '{ print $2 }' | sort -u | count; }
attempts() {
  every_pod "$1" "$2" | awk '{ n = 1; for (i = split($5, each, "+"); i; i--) n += each[i]; if (n > most[$2]) most[$2] = n }
    END { for (uid in most) sum += most[uid]; print sum + 0 }'
}
in_phase() { awk -v phases=" $* " 'index(phases, " " $3 " ")'; }
with_field() {
  while read -r line; do
    path=$(printf %s "$1" | sed "s/==\"MAIN\"/==\"${line##* }\"/")
    [ "$(ask pod "${line%% *}" --ignore-not-found --output "jsonpath=$path")" != "$2" ] || echo "$line"
  done
}
with_log() {
  while read -r line; do
    for previous in false true; do k logs "${line%% *}" --container "${line##* }" --previous=$previous 2> /dev/null; done |
      grep -qF -e "$1" && echo "$line"
  done
}
objects() {
  if [ -n "$2" ]; then ask "$1" "$2" --ignore-not-found --output name
  else ask "$1" --output 'go-template={{range .items}}{{if .metadata.ownerReferences}}{{.metadata.name}}{{"\n"}}{{end}}{{end}}'
  fi
}

# Expectations. Each calls the function `holds`, which its step defines.
look() { holds; answer=$?; [ ! -e "$tmp/unanswered" ] || cannot "kubectl failed at: $step"; return $answer; }
comes_true() { wait_for $(($1 + ${GRACE:-15})) look; }
stays() { deadline=$(($(date +%s) + $1)); while look; do [ "$(date +%s)" -lt "$deadline" ] || return 0; sleep 1; done; return 1; }
not_before() { [ $(($(date +%s) - began + 1)) -ge "$1" ]; }

# Actions. Each fails if the API server refuses it.
act() { began=$(date +%s) refusal=''; "$@" || refusal=yes; }
create_job() { made=$(k "$1" --filename job.yaml --output name) && job=$(echo "$made" | tail -n 1); }
submit() { wait_for "$2" create_job "$1"; }
patch_job() { k patch "$job" --type merge --patch "$1" > /dev/null; }
apply() { printf %s "$1" | k apply --server-side --filename - > /dev/null; }
delete_owned() { objects "$1" "$2" | while read -r name; do k delete "$1" "${name#*/}" --wait=false > /dev/null; done; }
enough() { [ "$(pods "$1" "$2" | in_phase "$4" | count)" -ge "$3" ]; }
# each_pod ROLE INDEX REPLICAS PHASES COMMAND...: the leader comes last, as its end may end the others.
each_pod() {
  wait_for 60 enough "$1" "$2" "$3" "$4" || cannot "the pods were not all there for: $step"
  pods "$1" "$2" | in_phase "$4" | awk '{ print ($6 == "leader"), $1, $7 }' | sort > "$tmp/targets"
  shift 4
  while read -r _ pod main <&3; do "$@" || return 1; done 3< "$tmp/targets"
}
run_of() {
  k get pod "$pod" --ignore-not-found --output "jsonpath={.status.phase} {.status['containerStatuses','initContainerStatuses'][?(@.name==\"$1\")]['restartCount','started']}"
}
has_moved_on() { [ "$(run_of "$1")" != "$before" ]; }
# The workload ends with the code that is written to this file.
tell() { before=$(run_of "$1"); k exec "$pod" --container "$1" -- sh -c "$exit_program" "$1" "$2" 2> /dev/null | grep -q .; }
end_container() {
  wait_for 60 tell "${1:-$main}" "$2" && wait_for 30 has_moved_on "${1:-$main}" || cannot "$pod did not take the exit"
}
delete_pod() { k delete pod "$pod" --wait=false > /dev/null; }
evict_pod() {
  echo "{\"apiVersion\":\"policy/v1\",\"kind\":\"Eviction\",\"metadata\":{\"name\":\"$pod\"}}" |
    kubectl create --raw "/api/v1/namespaces/$ns/pods/$pod/eviction" --filename - > /dev/null
}
expire_pod() {
  before=$(run_of "$main")
  k patch pod "$pod" --type merge --patch '{"spec":{"activeDeadlineSeconds":1}}' > /dev/null && wait_for 90 has_moved_on "$main"
}
