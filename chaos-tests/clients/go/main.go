// Wraps go-redis.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

func run(client *redis.ClusterClient, operation, key string) error {
	ctx := context.Background()
	switch operation {
	case "set":
		return client.Set(ctx, key, "value", 0).Err()
	case "pop":
		return client.BLPop(ctx, time.Second, key).Err()
	case "subscribe":
		messages := client.Subscribe(ctx, key).Channel()
		go func() {
			for range messages {
				fmt.Println("message")
			}
		}()
		return nil
	default:
		return client.Get(ctx, key).Err()
	}
}

func main() {
	clients := map[string]*redis.ClusterClient{}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Fields(lines.Text())
		id, application, operation, key := words[0], words[1], words[2], words[3]
		if operation == "connect" {
			clients[application] = redis.NewClusterClient(&redis.ClusterOptions{
				Addrs:    []string{os.Getenv("VALKEY_HOST") + ":6379"},
				Password: os.Getenv("VALKEY_PASSWORD"),
			})
		}
		client := clients[application]
		go func() {
			if err := run(client, operation, key); err != nil && !errors.Is(err, redis.Nil) {
				fmt.Println(id, "error", strings.Join(strings.Fields(err.Error()), " "))
			} else {
				fmt.Println(id, "ok")
			}
		}()
	}
}
