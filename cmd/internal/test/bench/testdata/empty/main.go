// Command empty does nothing. It is the least that a Go program takes to run.
package main

func main() {}
