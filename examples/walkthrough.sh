#!/bin/sh
# The main job with curl and jq: a CSV becomes a posterior, and answers settle what it leaves open.
# Usage: walkthrough.sh [URL]    Set POGD_TOKEN if the daemon needs a token.
set -eu

url=${1:-http://127.0.0.1:8080}
here=$(dirname "$0")

post() {
    reply=$(curl --silent --show-error --fail-with-body \
        ${POGD_TOKEN:+--header "Authorization: Bearer $POGD_TOKEN"} \
        --data-binary "$2" "$url$1") || { printf '%s\n' "$reply" >&2; exit 1; }
}

show() {
    printf '%s' "$reply" | jq --raw-output "def percent: \"\(. * 1000 | round / 10)%\"; $1"
}

show_pog() {
    show '.pog | (.directed[] | "     \(.[0]) -> \(.[1])"),
                 (.undirected[] | "     \(.[0]) -- \(.[1])   (direction open)")'
}

# Stands in for an expert, by looking at the network that the table was drawn from.
finding_on() {
    if grep -q "^probability ( $2 |.* $1[ ,]" "$here/clinic.bif"; then
        echo forward
    elif grep -q "^probability ( $1 |.* $2[ ,]" "$here/clinic.bif"; then
        echo backward
    else
        echo absent
    fi
}

echo "1. Upload clinic.csv, a synthetic table."
post /v1/datasets "@$here/clinic.csv"
show '"   \(.rows) rows of \([.variables[].name] | join(", "))."'

printf '\n2. Start a session on it.\n'
post /v1/sessions "$(show '{dataset: .id}')"
session=$(show .id)
show '"   Of \(.posterior | length) candidate DAGs, \(.decision.tied | length) tie for first" +
      " place at \(.posterior | max | percent) each. The rows alone say:"'
show_pog

printf '\n3. Answer its questions.\n'
while [ "$(show .next.action)" = ask ]; do
    u=$(show '.next.between[0]')
    v=$(show '.next.between[1]')
    finding=$(finding_on "$u" "$v")
    post "/v1/sessions/$session/evidence" "{\"between\": [\"$u\", \"$v\"], \"finding\": \"$finding\"}"
    case $finding in
    forward) words="$u affects $v" ;;
    backward) words="$v affects $u" ;;
    *) words="no direct link" ;;
    esac
    printf '   %-26s %-30s best DAG: %s\n' "$u and $v?" "$words." "$(show '.posterior | max | percent')"
done

printf '\n4. It stops (%s), and decides:\n' "$(show '.next.reason | gsub("_"; " ")')"
show_pog
printf '\nThe session: %s/v1/sessions/%s\n' "$url" "$session"
