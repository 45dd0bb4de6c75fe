package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/width"

	"github.com/minigame/minigame/internal/terminal"
)

// input is where the player's lines come from.
type input struct {
	io.Reader
	// live says that a person is typing, who is answered at once. A script's lines
	// are all there from the start, so each waits until the game asks for one.
	live bool
}

// console is the player's keyboard and screen. It belongs to one goroutine.
type console struct {
	out       io.Writer
	live      bool
	lines     chan string
	scanner   *bufio.Scanner // the reading goroutine's, until lines is closed
	done      chan struct{}
	prompting bool  // the cursor stands after a prompt
	err       error // that ended the input
}

func newConsole(in input, out io.Writer) *console {
	lines := make(chan string)
	c := &console{out: out, live: in.live, lines: lines, scanner: bufio.NewScanner(in), done: make(chan struct{})}
	go func() {
		defer close(lines)
		for c.scanner.Scan() {
			select {
			case lines <- c.scanner.Text():
			case <-c.done:
				return
			}
		}
	}()
	return c
}

func (c *console) close() {
	c.endPrompt()
	close(c.done)
}

// linesIf returns the lines, or nil if a script's next one must wait.
func (c *console) linesIf(asked bool) <-chan string {
	if asked || c.live {
		return c.lines
	}
	return nil
}

// take tidies what was received from the lines. Their end counts as "quit".
func (c *console) take(line string, open bool) string {
	if !open {
		if err := c.scanner.Err(); err != nil {
			c.err = fmt.Errorf("reading the input: %w", err)
		}
		c.lines = nil
		return "quit"
	}
	text := tidy(line)
	if c.prompting && !c.live {
		fmt.Fprintln(c.out, terminal.Line(text)) // no terminal has echoed it
	}
	c.prompting = false
	return text
}

// tidy removes every difference of case, width and spacing, and spells out
// short forms. There is none for quit, as Q is a queen.
func tidy(line string) string {
	line = strings.ToLower(width.Fold.String(strings.TrimPrefix(line, "\ufeff")))
	switch line = strings.Join(strings.Fields(line), " "); line {
	case "p":
		return "pass"
	case "h":
		return "hint"
	case "?":
		return "help"
	case "exit":
		return "quit"
	}
	return line
}

// say prints a line. Whatever it is given, nothing that a terminal would act on
// gets through but line breaks and tabs.
func (c *console) say(format string, args ...any) {
	c.endPrompt()
	fmt.Fprintln(c.out, terminal.Text(fmt.Sprintf(format, args...)))
}

func (c *console) prompt() {
	if !c.prompting {
		fmt.Fprint(c.out, "> ")
		c.prompting = true
	}
}

func (c *console) endPrompt() {
	if c.prompting {
		fmt.Fprintln(c.out)
		c.prompting = false
	}
}
