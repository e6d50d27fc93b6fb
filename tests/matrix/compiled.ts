import { times } from '../bench/measure.ts'
import { coordinates, greeting, NAMES, write } from './registries.ts'
import { publishCrates, publishGoModules, publishToMaven } from './registries.ts'
import type { Tool } from './trial.ts'

const cargo: Tool = {
  name: 'Cargo',
  needs: ['cargo'],
  prepare({ home, root, site, url }) {
    publishCrates(site, url)
    write(home, {
      '.cargo/config.toml': `[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+${url}/"\n`,
    })
    write(root, {
      'Cargo.toml':
        '[package]\nname = "project"\nversion = "1.0.0"\nedition = "2021"\n[workspace]\n',
      'src/main.rs': 'fn main() {}\n',
    })
    const add = (name: string) =>
      `cargo add ${name} && echo '#[test] fn ${name}() { println!("{}", ${name}::TEXT) }' >>src/main.rs && cargo build`
    return {
      install: add('alpha'),
      build: 'cargo clean && cargo build --offline',
      test: 'cargo test -- --nocapture',
      add,
    }
  },
}

const go: Tool = {
  name: 'Go',
  needs: ['go', 'python3'],
  prepare({ home, root, site, url }) {
    publishGoModules(site)
    write(home, { '.config/go/env': `GOPROXY=${url}\nGOSUMDB=off\nGOTOOLCHAIN=local\n` })
    write(root, {
      'go.mod': 'module project\n\ngo 1.18\n',
      'main.go': 'package main\nfunc main() {}\n',
    })
    const add = (name: string) =>
      `go get example.test/${name} && echo 'package main; import ("testing"; "example.test/${name}"); func Test_${name}(t *testing.T) { t.Log(${name}.Text) }' >${name}_test.go`
    return {
      install: `go telemetry off; ${add('alpha')}`,
      build: 'rm -f project && go build && go test -count=1',
      test: 'go test -v',
      add,
    }
  },
}

const plugin = (name: string, version: string) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`

const POM = `<project><modelVersion>4.0.0</modelVersion>${coordinates('project')}
  <properties><forkCount>0</forkCount><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <build><plugins>${plugin('resources', '3.3.0')}${plugin('compiler', '3.10.1')}${plugin('surefire', '2.22.3')}</plugins></build>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
  </dependencies>
</project>`

const JAVA_TEST = `public class GreetTest {
  @org.junit.Test public void greets() throws Exception {
    for (String name : new String[] {"alpha", "beta", "gamma"}) {
      java.io.InputStream text = getClass().getResourceAsStream("/" + name + ".txt");
      if (text != null) System.out.println(new java.util.Scanner(text).nextLine());
    }
  }
}`

const mirror = (url: string) =>
  `<settings><mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>${url}</url></mirror></mirrors></settings>`

/** The remote mirror has a name and port that only the person's proxy can reach, so only the agent uses it. */
const maven = (name: string, isRemote: boolean): Tool => ({
  name,
  needs: ['mvn', 'javac', 'python3'],
  prepare({ home, root, site, url }) {
    publishToMaven(site)
    write(home, { '.m2/settings.xml': mirror(url) })
    write(root, {
      'pom.xml': POM,
      'remote.xml': mirror('http://mirror.test:8081'),
      'src/test/java/GreetTest.java': JAVA_TEST,
    })
    const add = (dependency: string) =>
      `sed -i 's|</dependencies>|<dependency>${coordinates(dependency)}</dependency>&|' pom.xml && mvn -B -q ${isRemote && dependency === 'beta' ? '-s remote.xml' : ''} test`
    return {
      install: add('alpha'),
      build: 'rm -rf target && mvn -B -q test',
      test: 'mvn -B -q test',
      add,
      // Java takes the home folder from the user database, not from HOME.
      env: { MAVEN_OPTS: `-Duser.home=${home}`, ...(isRemote && { https_proxy: url }) },
    }
  },
})

const make: Tool = {
  name: 'make with gcc',
  needs: ['make', 'gcc', 'curl'],
  isQuick: true,
  prepare({ root, site, url }) {
    const source = (name: string) =>
      `#include <stdio.h>\n__attribute__((constructor)) static void greet(void) { puts("${greeting(name)}"); }\n`
    write(site, Object.fromEntries(NAMES.map((name) => [`${name}.c`, source(name)])))
    write(root, {
      ...Object.fromEntries(times(8, (at) => [`part${at}.c`, source(`part ${at}`)])),
      'main.c': 'int main(void) { return 0; }\n',
      Makefile: 'CC = gcc\nmain: $(patsubst %.c,%.o,$(wildcard *.c))\ntest: main\n\t./main\n',
    })
    const add = (name: string) => `curl -fsSO ${url}/${name}.c`
    return { install: add('alpha'), build: 'make -B', test: 'make test', add }
  },
}

export const compiledTools = [
  cargo,
  go,
  maven('Maven', false),
  maven('Maven with a remote mirror', true),
  make,
]
