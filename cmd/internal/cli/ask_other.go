//go:build !unix

package cli

func failBackgroundReads() {}
