#!/bin/bash
# Succeeds if the program in this container answers on --metrics_listen=127.0.0.1:9090.
set -e
exec 3<>/dev/tcp/127.0.0.1/9090
printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3
read -r -t 5 _ status _ <&3
[ "$status" = 200 ]
