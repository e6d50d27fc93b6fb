# Runs its arguments under Wine. Meanwhile it stands in for Git Bash, which hangs there: it runs the
# scripts with which tests change files behind the app's back. See tests/support/bash.ts.
# Output goes through files, since Windows programs cannot write to a Linux pipe.
wine=/usr/lib/wine/wine64

mkdir /tmp/scripts /tmp/bin
cat >/tmp/bin/git <<END
#!/bin/sh
output=\$(mktemp)
env -u LD_PRELOAD $wine git.exe "\$@" >"\$output"
status=\$?
cat "\$output"
exit \$status
END
printf '#!/bin/sh\nexec %s python.exe "$@"\n' $wine >/tmp/bin/python3
chmod +x /tmp/bin/*
: >/tmp/scripts/queue
tail -n +1 -f /tmp/scripts/queue | while read -r name; do
  (
    script=/tmp/scripts/$name
    PATH=/tmp/bin:$PATH bash --norc "$script" </dev/null >"$script.out" 2>"$script.err"
    echo $? >"$script.ending"
    mv "$script.ending" "$script.status"
  ) &
done &

: >/tmp/output
$wine "$@" </dev/null >>/tmp/output 2>&1 &
program=$!
# Should Wine's server crash, its programs would wait for ever.
(sleep 20; /usr/lib/wine/wineserver --wait; kill -9 $program) &
tail -n +1 -s 0.2 -f --pid=$program /tmp/output
wait $program
