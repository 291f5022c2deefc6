// Package platform has what the window needs of the desktop, and Fyne does not offer.
package platform
