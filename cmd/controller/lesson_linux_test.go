package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"example.org/saccade/internal/process/must"
)

// procStat returns a process's fields after its name, or none once it has ended.
func procStat(pid string) []string {
	text, _ := os.ReadFile("/proc/" + pid + "/stat")
	if _, fields, _ := strings.Cut(string(text), ") "); !strings.HasPrefix(fields, "Z") {
		return strings.Fields(fields)
	}
	return nil
}

// trainer waits for a child with the lowest priority.
func (l *served) trainer() (pid string) {
	const parent, nice = 1, 16
	eventually(l.t, "a nice child", func() bool {
		for _, entry := range must.Get(os.ReadDir("/proc")) {
			pid = entry.Name()
			if s := procStat(pid); len(s) > nice && s[parent] == strconv.Itoa(l.cmd.Process.Pid) && s[nice] == "19" {
				return true
			}
		}
		return false
	})
	return pid
}

func TestOneLessonAtATimeAndNoneOutlivesTheRig(t *testing.T) {
	t.Parallel()
	rig := startServed(t, "--synthetic", "--teach-effort", "100")
	rig.healthy()
	held := decoded[struct{ ID int }](rig.expect(http.StatusOK, "POST /api/hold", ""))
	teach := func(code int, label string, width int) {
		rig.expect(code, "POST /api/teach", fmt.Sprintf(`{"picture": %d, "label": %q, "x": 10, "y": 10, "width": %d, "height": 30}`, held.ID, label, width))
	}
	teach(http.StatusBadRequest, "../up", 30)
	teach(http.StatusBadRequest, "", 30)
	teach(http.StatusBadRequest, "wide", 300)
	if left := must.Get(os.ReadDir(filepath.Join(rig.settings, "taught"))); len(left) > 0 {
		t.Errorf("refused lessons left %v", left)
	}

	teach(http.StatusOK, "mug", 30)
	first := rig.trainer()
	teach(http.StatusConflict, "cup", 30)
	abandoned := decoded[servedStatus](rig.expect(http.StatusOK, "POST /api/abandon", "")).Lesson
	if abandoned.State != "abandoned" || len(procStat(first)) > 0 {
		t.Errorf("abandoning gave %+v", abandoned)
	}

	teach(http.StatusOK, "mug", 30)
	second := rig.trainer()
	if again := rig.status().Lesson; again.Pictures == abandoned.Pictures {
		t.Errorf("both lessons are in %s", again.Pictures)
	}
	must.Get(0, syscall.Kill(must.Get(strconv.Atoi(second)), syscall.SIGKILL))
	rig.until("the failure", func(s servedStatus) bool {
		return s.Lesson.State == "failed" && strings.Contains(s.Lesson.Error, "killed")
	})

	teach(http.StatusOK, "mug", 30)
	third := rig.trainer()
	_ = rig.end(syscall.SIGKILL)
	eventually(t, "the child to end", func() bool { return len(procStat(third)) == 0 })
}
