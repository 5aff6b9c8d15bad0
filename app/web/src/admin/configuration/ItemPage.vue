<script setup lang="ts">
import { ElButton } from 'element-plus'
import { computed } from 'vue'
import { useRouter } from 'vue-router'
import { request } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import { may } from '../../auth/session'
import PageFrame from '../../components/PageFrame.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { forgetName } from '../../consoles/names'
import { announce, confirmed } from '../../report'
import AdminPage from '../AdminPage.vue'
import { fieldsAt } from '../form/document'
import SavedTest from '../panels/SavedTest.vue'
import { t } from '../wording'
import ItemForm from './ItemForm.vue'
import ItemHistory from './ItemHistory.vue'
import { hintOf, type Item, type Kind, nameOfItem, titleOf } from './kinds'

/** `id` is `new` for an item that is yet to be made, and is missing where a kind has just one. */
const { kind, id } = defineProps<{ kind: Kind; id?: string }>()
const router = useRouter()
const base = `/admin/${kind.name}`
const path = id && id !== 'new' ? `${base}/${id}` : base
const list = kind.listedAt ?? kind.name

const loaded = useLoaded(async () => {
  const [fields, item] = await Promise.all([
    kind.common?.length === 0 ? [] : fieldsAt(base),
    id === 'new' ? undefined : request<Item>('get', path),
  ])
  return { fields, item }
})
const item = computed(() => loaded.value?.item)
const heading = computed(() => {
  if (!id) return { name: kind.name }
  const back = { to: `/admin/${list}`, label: titleOf(list) }
  if (id === 'new') return { back, title: t('addTo', { list: titleOf(kind.name) }), hint: hintOf(kind.name) }
  return { back, title: item.value ? nameOfItem(item.value) : titleOf(kind.name) }
})

async function saved(now: Item) {
  announce(t('saved'))
  forgetName(now.id)
  await (id === 'new' ? router.replace(`${base}/${now.id}`) : loaded.reload())
}

const { run: remove } = useAction(async (doomed: Item) => {
  if (!(await confirmed(t('confirmRemove', { name: nameOfItem(doomed) })))) return
  await request('delete', `${path}?version=${doomed.version}`)
  await router.replace(`/admin/${list}`)
})
</script>

<template>
  <component :is="id ? PageFrame : AdminPage" v-bind="heading" :wide="!id">
    <template v-if="id && item && may(kind.writes) && item.scope !== 'built_in'" #actions>
      <ElButton @click="remove(item)">{{ t('remove') }}</ElButton>
    </template>
    <WhenLoaded v-slot="{ value: { fields } }" :loaded>
      <div :key="item?.version" class="item">
        <component :is="kind.panel" v-if="kind.panel && item" :item @changed="saved" />
        <SavedTest v-if="kind.testNeeds && item?.[kind.testNeeds]" :kind :path />
        <ItemForm v-if="fields.length" :kind :path :fields :item @saved="saved" />
        <ItemHistory v-if="item?.version" :kind :path :version="item.version" @saved="saved" />
      </div>
    </WhenLoaded>
  </component>
</template>

<style scoped>
.item {
  max-width: 816px;
}
</style>
