package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/ocp-watchdog/ocp-watchdog/internal/event"
	"github.com/ocp-watchdog/ocp-watchdog/internal/text"
)

// ErrNewer marks a journal that a later release wrote.
var ErrNewer = errors.New("use a newer ocp-watchdog")

const maxLine = 4 << 20

// Read passes the events of a cluster's directory, or of one file, to visit. It returns the number
// of torn or damaged lines that it skipped. A journal that does not exist has no events.
func Read(path string, visit func(event.Event)) (skipped int, err error) {
	files := []string{path}
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		files = []string{filepath.Join(path, installFile), filepath.Join(path, olderFile), filepath.Join(path, laterFile)}
	}
	for _, file := range files {
		n, err := readFile(file, visit)
		if skipped += n; err != nil {
			return skipped, err
		}
	}
	return skipped, nil
}

func readFile(path string, visit func(event.Event)) (skipped int, err error) {
	f, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer f.Close()
	lines := bufio.NewScanner(text.UTF8(f))
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var e event.Event
		err := json.Unmarshal(lines.Bytes(), &e) // fills Schema even if a newer field does not fit
		switch {
		case e.Schema > event.Schema:
			return skipped, fmt.Errorf("%s has journal format %d and this release reads format %d: %w", path, e.Schema, event.Schema, ErrNewer)
		case err != nil || e.Schema < 1 || e.Type == "" || e.Time.IsZero():
			skipped++
		default:
			visit(e.Cleaned())
		}
	}
	if err := lines.Err(); err != nil {
		return skipped, fmt.Errorf("%s: %w", path, err)
	}
	return skipped, nil
}

// Latest returns the directory of the cluster that was written about last.
func Latest(stateDir string) (string, error) {
	var files []string
	entries, err := os.ReadDir(stateDir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	modified := map[string]time.Time{}
	for _, entry := range entries {
		for _, name := range []string{installFile, laterFile} {
			file := filepath.Join(stateDir, entry.Name(), name)
			if info, err := os.Stat(file); err == nil {
				files, modified[file] = append(files, file), info.ModTime()
			}
		}
	}
	if len(files) == 0 {
		return "", fmt.Errorf("no journal in %s; give the --dir or --state-dir that the watchdog ran with", stateDir)
	}
	return filepath.Dir(slices.MaxFunc(files, func(a, b string) int { return modified[a].Compare(modified[b]) })), nil
}
