package notify

import (
	"context"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// script reads the texts from its environment, so that they are no part of it.
const script = `Add-Type -AssemblyName System.Windows.Forms
$icon = New-Object System.Windows.Forms.NotifyIcon
$icon.Icon = [System.Drawing.SystemIcons]::Information
$icon.Visible = $true
$icon.ShowBalloonTip(5000, $env:TURNVIEW_TITLE, $env:TURNVIEW_BODY, 'None')
Start-Sleep -Seconds 5
$icon.Dispose()`

func send(ctx context.Context, title, body string) error {
	shell := exec.CommandContext(ctx, "powershell", "-NoProfile", "-NonInteractive", "-Command", script)
	shell.Env = append(os.Environ(), "TURNVIEW_TITLE="+title, "TURNVIEW_BODY="+body)
	shell.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	return shell.Run()
}
