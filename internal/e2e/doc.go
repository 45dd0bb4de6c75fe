// Package e2e tests the arcade program as a real process, over real sockets.
package e2e
