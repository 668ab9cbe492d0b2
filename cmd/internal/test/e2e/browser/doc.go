// Package browser tests the web pages in a real Chromium, against the real service.
//
// With ASKHOOK_SCREENSHOTS set to a folder, TestEveryPageSuitsEveryone also
// saves a picture of each page there, in both themes and at phone width.
package browser
