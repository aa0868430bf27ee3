#!/bin/sh
# Nothing is enabled or restarted: an install may be under way.
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || true
fi
