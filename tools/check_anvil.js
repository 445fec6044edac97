// Compares random blocks of Minecraft regions, as Karst reads them, with prismarine-provider-anvil.
// Install that package outside the project, and run:
//     NODE_PATH=FOLDER/node_modules node tools/check_anvil.js build/karst VERSION REGION.mca
// Karst writes the blocks around each sample as a .schem, so that its whole state can be compared.
'use strict'
const { execFileSync } = require('child_process')
const fs = require('fs')
const os = require('os')
const path = require('path')
const nbt = require('prismarine-nbt')
const { Anvil } = require('prismarine-provider-anvil')
const { Vec3 } = require('vec3')

const chunksTried = 12
const blocksInChunk = 2000
/** Blocks that Karst gives a newer name, or the name that the .schem's version has. */
const renamed = { grass: 'short_grass', grass_path: 'dirt_path', cave_air: 'air', void_air: 'air', wall_sign: 'oak_wall_sign' }

let seed = 1
/** @param {number} below @returns {number} */
function random (below) {
  seed = (seed * 48271) % 2147483647
  return seed % below
}

/** @param {string} karst @param {string} region @param {number[]} box @returns {Promise<(p: Vec3) => string>} */
async function statesByKarst (karst, region, box) {
  const out = region + '.schem'
  const facts = JSON.parse(execFileSync(karst, ['info', region, '--json', '--region', box.join()], { encoding: 'utf8' }))
  if (facts.voxels === 0) return null
  execFileSync(karst, ['convert', region, out, '--force', '--region', box.join()], { stdio: 'ignore' })
  const file = nbt.simplify((await nbt.parse(fs.readFileSync(out))).parsed)
  const names = Object.fromEntries(Object.entries(file.Palette).map(([state, index]) => [index, state]))
  const indices = []
  for (let at = 0; at < file.BlockData.length;) {
    let index = 0
    for (let shift = 0, more = true; more; shift += 7, more = file.BlockData[at++] < 0) index |= (file.BlockData[at] & 127) << shift
    indices.push(index)
  }
  return p => {
    const [x, y, z] = p.minus(new Vec3(...facts.min)).toArray()
    const inside = [x, y, z].every((value, axis) => value >= 0 && value < facts.size[axis])
    return inside ? names[indices[x + file.Width * (z + file.Length * y)]].replace('minecraft:', '') : 'air'
  }
}

/** Before 1.13 the package has the old names, so only air and not air are compared. @returns {boolean} */
function agree (state, block, isLegacy) {
  const [name, list = ''] = state.replace(']', '').split('[')
  if (isLegacy) return (name === 'air') === (block.name === 'air')
  const theirs = block.getProperties()
  const properties = list.split(',').filter(pair => pair !== '').map(pair => pair.split('='))
  return (renamed[name] ?? name) === (renamed[block.name] ?? block.name) && properties.every(([key, value]) => String(theirs[key]) === value)
}

async function main (karst, version, original) {
  // The package opens its files for writing.
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'anvil-'))
  const region = path.join(folder, path.basename(original))
  fs.writeFileSync(region, fs.readFileSync(original))
  const [regionX, regionZ] = path.basename(original).split('.').slice(1, 3).map(Number)
  const anvil = new (Anvil(version))(folder)
  const finished = []
  for (let i = 0; i < 1024; ++i) {
    const place = [32 * regionX + i % 32, 32 * regionZ + (i >> 5)]
    const raw = await anvil.loadRaw(...place)
    const tags = raw && nbt.simplify(raw)
    if (tags && /full|postprocessed/.test((tags.Level ?? tags).Status ?? 'full')) finished.push(place)
  }
  let compared = 0
  let wrong = 0
  const kinds = new Set()
  for (let round = 0; round < chunksTried; ++round) {
    const [x, z] = finished[random(finished.length)]
    const chunk = await anvil.load(x, z)
    const stateAt = await statesByKarst(karst, region, [16 * x, -64, 16 * z, 16 * x + 16, 320, 16 * z + 16])
    for (let i = 0; i < blocksInChunk; ++i, ++compared) {
      const p = new Vec3(random(16), (chunk.minY ?? 0) + random(100 - (chunk.minY ?? 0)), random(16))
      const block = chunk.getBlock(p)
      const state = stateAt ? stateAt(p.offset(16 * x, 0, 16 * z)) : 'air'
      kinds.add(block.stateId ?? block.name)
      if (!agree(state, block, /^1\.([0-9]|1[0-2])(\.|$)/.test(version)) && wrong++ < 5) console.log(x, z, p, state, block.name, block.getProperties())
    }
  }
  await anvil.close()
  fs.rmSync(folder, { recursive: true })
  console.log(`${compared} blocks of ${kinds.size} states compared, ${wrong} differ`)
  process.exit(wrong === 0 ? 0 : 1)
}

main(...process.argv.slice(2))
