package directives

//minigame:deterministic
