// Command openai asks Signalbox through OpenAI's SDK.
//
//	go run ./examples/go/openai "List the pods in the shop namespace"
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

func main() {
	client := openai.NewClient(
		option.WithBaseURL(cmp.Or(os.Getenv("SIGNALBOX_URL"), "http://127.0.0.1:8470")+"/v1"),
		option.WithAPIKey(cmp.Or(os.Getenv("SIGNALBOX_KEY"), "unused")),
	)
	var response *http.Response
	completion, err := client.Chat.Completions.New(context.Background(), openai.ChatCompletionNewParams{
		Model:    "auto",
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(strings.Join(os.Args[1:], " "))},
	}, option.WithResponseInto(&response))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(completion.Choices[0].Message.Content)
	fmt.Println("answered by", response.Header.Get("x-signalbox-model"))
}
