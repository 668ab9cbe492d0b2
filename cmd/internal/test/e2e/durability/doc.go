// Package durability tests the real askhook program from outside, against
// crashes, full disks, damaged stores, bad receivers and slow clients.
package durability
