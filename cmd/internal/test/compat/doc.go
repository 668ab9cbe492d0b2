// Package compat checks this checkout against each release in releases.txt:
// what worked with a release must still work, and what it stored must still
// open whole. Run it with `make compat`. It needs the git history, PostgreSQL
// and a desktop's packages.
package compat
