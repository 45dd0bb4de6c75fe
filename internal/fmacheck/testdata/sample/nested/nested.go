//minigame:deterministic
package nested
