// For each request on standard input, times http.DetectContentType and prints the nanoseconds.
package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"
)

var detected string

func main() {
	requests := json.NewDecoder(os.Stdin)
	for {
		var request struct {
			Passes int
			Inputs [][]byte
		}
		if requests.Decode(&request) != nil {
			return
		}
		start := time.Now()
		for pass := 0; pass < request.Passes; pass++ {
			for _, input := range request.Inputs {
				detected = http.DetectContentType(input)
			}
		}
		fmt.Println(time.Since(start).Nanoseconds())
	}
}
