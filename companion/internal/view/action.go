// Package view holds what the menu and the notifications share: how a question
// is worded, and what a person can do about it.
package view

// A Verb is something that a person can ask the companion to do.
type Verb int

// The verbs. The zero Verb does nothing.
const (
	Choose    Verb = iota + 1 // answer with one choice
	Tick                      // tick or untick one choice of a multi-select
	Send                      // answer with the ticked choices
	Type                      // answer with free text
	Dismiss                   // cancel the question
	Open                      // open the question's page, or the inbox
	PauseHour                 // show no notifications for an hour
	Pause                     // show none until resumed
	Resume
	Quit
)

// An Action is the meaning of a menu item or of a notification's button.
type Action struct {
	Verb       Verb
	QuestionID string
	Choice     int // an index into the question's choices
}
