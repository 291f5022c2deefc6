package agent

// A Launch is a program of the agent's that is to run on a terminal, with the person at the keys.
type Launch struct {
	Command []string
	Dir     string
	Env     []string
}

// A Signer is an [Adapter] whose agent has a sign-in of its own.
type Signer interface {
	// SignIn may write to the Home's Folder, which is empty.
	SignIn(Options) (Launch, error)
}

// SignedOut is the failure of a start for want of a sign-in. It is meant for people as it stands.
type SignedOut string

func (s SignedOut) Error() string { return string(s) }

// An Opener is a [Session] that the agent's own UI can take up. Its Adapter is an [Importer].
type Opener interface {
	// OwnUI follows a Start, and keeps to the same choices. It may run once the Session is closed.
	OwnUI() Launch
}
