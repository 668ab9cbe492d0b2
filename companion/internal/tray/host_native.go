//go:build darwin || windows

package tray

// HasHost reports whether a panel is there to show the icon. Here one always is.
func HasHost() bool { return true }

func prepareToolkit() (restore func()) { return func() {} }
