package arena

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/minigame/minigame/behavior"
)

//go:embed catalogs/*.json
var embedded embed.FS

// The attributes that the game knows. It ignores requests to change others.
const (
	attrHealth = "hp"
	attrEnergy = "energy"
	attrSpeed  = "moveSpeed"
)

// maxSlots is how many skills a class may have: a view has one bit for each.
const maxSlots = 8

// Class is what a player fights as.
type Class uint8

// The classes.
const (
	Fighter Class = 0
	Mage    Class = 1

	classCount = 2
)

// String returns the name by which a seat chooses the class, which is also the
// type of its catalog.
func (c Class) String() string {
	return [...]string{"fighter", "mage", "unknown"}[min(c, classCount)]
}

// Views give buffs and projectiles by their place in these lists, so that a page
// can draw them without the catalogs. 0 stands for any other id.
var (
	buffKinds       = []string{0: "other", 1: "slow_01", 2: "stun", 3: "poison", 4: "chill"}
	projectileKinds = []string{0: "other", 1: "blade_wave", 2: "venom_bolt", 3: "frost_shard"}
)

// content is the loaded catalogs, by class. It is immutable, and rooms share it.
type content struct {
	catalogs [classCount]*behavior.Catalog
	skills   [classCount][]skill // in file order: slot 1 first
}

type skill struct {
	behavior.BehaviorSpec
	shapes []timedShape
}

// timedShape is a logic effect that covers ground, and when in its cast it hits.
type timedShape struct {
	*behavior.LogicEffectSpec
	after time.Duration
}

func embeddedCatalogs() fs.FS {
	assets, _ := fs.Sub(embedded, "catalogs") // fails only for an invalid path
	return assets
}

// contentHash leaves out carriage returns, which a checkout on Windows may add.
func contentHash() string {
	var all []byte
	entries, _ := embedded.ReadDir("catalogs") // embedded files always read
	for _, entry := range entries {
		data, _ := embedded.ReadFile("catalogs/" + entry.Name())
		all = append(all, bytes.ReplaceAll(data, []byte("\r"), nil)...)
	}
	sum := sha256.Sum256(all)
	return hex.EncodeToString(sum[:16])
}

type contentLoader func(assets fs.FS) (*content, error)

// loadOnce returns a loader that parses fixed only once. Other files may change,
// so it reads those each time.
func loadOnce(fixed fs.FS) contentLoader {
	once := sync.OnceValues(func() (*content, error) { return loadContent(fixed) })
	return func(assets fs.FS) (*content, error) {
		if assets == fixed {
			return once()
		}
		return loadContent(assets)
	}
}

func loadContent(assets fs.FS) (*content, error) {
	c := &content{}
	for class := range Class(classCount) {
		catalog, err := behavior.LoadCatalogFS(assets, class.String())
		if err != nil {
			return nil, err
		}
		specs := catalog.Behaviors()
		if len(specs) > maxSlots {
			return nil, fmt.Errorf("%v: a class has at most %d behaviors", specs[maxSlots].Location, maxSlots)
		}
		c.catalogs[class] = catalog
		for _, spec := range specs {
			c.skills[class] = append(c.skills[class], skill{spec, shapesOf(spec)})
		}
	}
	return c, nil
}

func shapesOf(spec behavior.BehaviorSpec) (shapes []timedShape) {
	for _, entry := range spec.Timeline {
		for i := range spec.LogicEffects {
			effect := &spec.LogicEffects[i]
			if effect.ID == entry.EffectID && effect.Shape != behavior.ShapeLocked && effect.Origin != behavior.OriginTarget {
				shapes = append(shapes, timedShape{effect, entry.Time})
			}
		}
	}
	return shapes
}

// slotOf returns the slot of a class's behavior, from 1, or 0 if it has none.
func (c *content) slotOf(class Class, id string) uint8 {
	for i := range c.skills[class] {
		if c.skills[class][i].ID == id {
			return uint8(i + 1)
		}
	}
	return 0
}

func (c *content) skill(class Class, slot uint8) *skill { return &c.skills[class][slot-1] }

func (c *content) newWorld(opts behavior.Options) (*behavior.World, error) {
	w := behavior.NewWorld(opts)
	for _, catalog := range c.catalogs {
		if err := w.RegisterCatalog(catalog); err != nil {
			return nil, err
		}
	}
	return w, nil
}
