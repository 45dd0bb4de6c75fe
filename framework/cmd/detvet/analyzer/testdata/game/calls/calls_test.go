package calls

import "time"

var testsAreFree = time.Now()
