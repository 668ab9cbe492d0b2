//go:build !linux

package rig

import "os/exec"

// endWithTest leaves it to the test's clean-up: only Linux can do better.
func endWithTest(*exec.Cmd) {}

// runAs changes nothing: tests run as root only in Linux containers.
func runAs(*exec.Cmd, int, int) {}
