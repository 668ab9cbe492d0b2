// Package receivers tests what a webhook's receiver gets from the real askhook
// program, and the example receivers of docs/examples.
package receivers
