package main

import (
	"errors"
	"fmt"
	"os"

	"example.org/saccade/internal/train/lesson"
)

// newTeacher returns one that runs this program, and gives the loop each new pack.
func (c *runCommand) newTeacher(remote steering) (*lesson.Teacher, error) {
	program, err := os.Executable()
	flags := c.searchFlags
	flags.Find = "" // which named a label of the old pack
	return &lesson.Teacher{
		Command: []string{program, "teach", "--effort", fmt.Sprint(c.TeachEffort)},
		Home:    func() (string, error) { return userFile("taught") },
		Use: func(pack string) error {
			seeker, err := flags.openSeeker(pack)
			if err != nil {
				return err
			}
			if err := remote.Use(seeker); err != nil {
				return errors.Join(err, seeker.Eye().Close())
			}
			return nil
		},
	}, err
}
