// Package job is a Windows job object whose processes end when its owner does. Elsewhere it is empty.
// The host and the keeper share it; it is no part of the API.
package job
