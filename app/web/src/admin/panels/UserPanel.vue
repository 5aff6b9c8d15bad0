<script setup lang="ts">
import { ElAlert, ElButton } from 'element-plus'
import { api } from '../../api/client'
import { useAction } from '../../api/loading'
import type { Schema } from '../../api/types'
import { may } from '../../auth/session'
import { nameOf } from '../../consoles/names'
import { announce, confirmed } from '../../report'
import type { Item } from '../configuration/kinds'
import { t } from '../wording'

const { item } = defineProps<{ item: Item }>()
const link = item.link as Schema<'Link'> | null

const { run: signOut } = useAction(async () => {
  if (!(await confirmed(t('confirmEndSessions'), t('endSessions')))) return
  await api.post(`/admin/users/${item.id}/sign-out`)
  announce(t('sessionsEnded'))
})
</script>

<template>
  <div class="row wrap">
    <ElAlert v-if="link" type="info" :title="t('linkedAccount', { provider: nameOf(link.provider_id) })" :closable="false" />
    <ElButton v-if="may('user:write')" @click="signOut">{{ t('endSessions') }}</ElButton>
    <ElButton v-if="may('thread:erase')" tag="a" :href="`#/admin/erasure?person=${item.id}`">{{ t('eraseEllipsis') }}</ElButton>
  </div>
</template>

<style scoped>
.row {
  margin-bottom: 20px;
}
</style>
