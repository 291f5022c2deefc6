package agent

// Traits say how an agent's sessions come to be.
//
// Deprecated: Turnview treats every agent alike. It proposes an id for each new
// session, and stores what the Session reports both before and after a turn.
type Traits struct {
	// StartsWithoutInput reports whether Start alone gives a Native.
	StartsWithoutInput bool
	// EmptyIsDurable reports whether the Record exists from then on, before any prompt.
	EmptyIsDurable bool
	// CallerChoosesID reports whether a new session takes the ID in Resume.
	CallerChoosesID bool
}
