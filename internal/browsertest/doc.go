// Package browsertest tests the arena's page, the viewer of recordings and the
// JavaScript codec in headless Chromium, against the serve and view commands.
// It holds only tests. They run on Unix, and skip where there is no Chromium.
// Most are long, and need -run or MINIGAME_LONG=1.
package browsertest
