// Package protocol implements version 1 of OSC 9002, by which a program keeps
// editing text that has already scrolled into a terminal's history.
//
// A program uses a [Client]: it negotiates, opens a [Context], and appends and
// edits [Block]s in it. A terminal splits the program's output with a
// [Decoder] and hands each message to an [Endpoint], which checks it and
// applies it to a [Display].
//
// Positions and lengths count Unicode scalar values (Go runes).
package protocol
