// Package cluster tests several nodes on a real PostgreSQL.
package cluster
